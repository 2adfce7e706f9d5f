"""Speech from Debian's pocketsphinx-testdata, with the transcripts that come with it."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

import numpy as np
import soundfile
import torch

from bench.tasks.making.sentences import save_table

IN_POCKETSPHINX = "usr/share/pocketsphinx/test/data"
WINDOW = 512


def speech(folder: Path, packages: Path) -> None:
    (folder / "sound").mkdir()
    rows = []
    for listed in ("librivox/transcription", "cards/cards.transcription"):
        transcripts = packages / IN_POCKETSPHINX / listed
        lines = transcripts.read_text(encoding="utf-8")
        for text, name in re.findall(r"<s> (.*?) +</s> \((.*)\)", lines):
            file = f"{transcripts.parent.name}-{name[-3:]}.wav"
            shutil.copy(transcripts.with_name(f"{name}.wav"), folder / "sound" / file)
            rows.append((file, text))
    save_table(folder / "transcripts.csv", ("file", "text"), rows)


def spectra(folder: Path, packages: Path) -> None:
    """Noisy speech as GTCRN takes it: a recording is its frames' spectra, one for each call."""
    random = np.random.default_rng(5)
    for file in sorted((packages / IN_POCKETSPHINX / "cards").glob("*.wav"))[:4]:
        clean = soundfile.read(file)[0]
        noisy = torch.tensor(clean + random.normal(0, clean.std() / 3, len(clean))).float()
        window = torch.hann_window(WINDOW) ** 0.5
        spectrum = torch.stft(noisy, WINDOW, WINDOW // 2, window=window, return_complex=True)
        np.savez(folder / file.stem, mix=torch.view_as_real(spectrum.T)[:, None, :, None].numpy())

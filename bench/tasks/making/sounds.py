"""Speech with its transcripts."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import stft

from bench.harness import output_of, scratch
from bench.tasks.making import Random, cached, write_table


@cached("data")
def speech(folder: Path, random: Random) -> None:
    """LibriVox readings and spoken playing cards, as CMU Sphinx transcribed them. It needs apt."""
    (folder / "clips").mkdir()
    rows = []
    with scratch() as package:
        output_of(("apt-get", "download", "pocketsphinx-testdata"), package)
        output_of(("dpkg-deb", "--extract", next(package.glob("*.deb")), "."), package)
        for name in ("librivox/transcription", "cards/cards.transcription"):
            listing = package / "usr/share/pocketsphinx/test/data" / name
            for text, clip in re.findall(r"<s> (.*?) +</s> \((.*)\)", listing.read_text()):
                shutil.copy(listing.with_name(f"{clip}.wav"), folder / "clips")
                rows.append((f"{clip}.wav", text))
    write_table(folder / "labels.csv", ("file", "text"), sorted(rows))


@cached("data")
def noisy_spectra(folder: Path, random: Random) -> None:
    """That speech with noise, as the frames that GTCRN takes: a recording in each file."""
    for clip in sorted((speech() / "clips").iterdir()):
        sound = soundfile.read(clip)[0][:24000]
        sound += random.normal(0, sound.std() / 4, len(sound))
        window = np.sqrt(np.hanning(513)[:-1])
        frames = stft(sound, window=window, nperseg=512)[2].T * window.sum()
        mix = np.stack([frames.real, frames.imag], axis=-1)[:, None, :, None]
        np.savez(folder / f"{clip.stem}.npz", mix=mix.astype(np.float32))

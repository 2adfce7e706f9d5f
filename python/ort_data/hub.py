"""Fetches a model's files with the hub's own client, into that client's cache."""

from __future__ import annotations

import contextlib
from pathlib import Path, PurePosixPath
from typing import Any

from ort_data.errors import DataError, reason
from ort_data.model_files import DESCRIBING, EXPORTS_FOLDER
from ort_data.request import Progress

SMALL_FILES = (*DESCRIBING, "generation_config.json", "genai_config.json")
SECONDS_TO_ANSWER = 20


def _companions(files: list[str], names: list[str]) -> list[str]:
    """The configuration, the processor and the tokeniser that go with those files."""
    folders = {PurePosixPath(name).parent for name in files}
    folders |= {folder.parent for folder in folders if folder.name == EXPORTS_FOLDER}
    wanted = {str(folder / name) for folder in folders for name in SMALL_FILES}
    return [name for name in names if name in wanted]


def _refusal(repo: str, revision: str | None, error: Exception) -> DataError | None:
    """None if the hub did not answer."""
    from huggingface_hub import errors

    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, errors.HFValidationError):
        return DataError(f"'{repo}' is no name of a repository. Write hf://OWNER/NAME")
    if isinstance(error, errors.RevisionNotFoundError):
        return DataError(f"'{repo}' has no revision '{revision}'. Name a branch, a tag or a commit")
    if isinstance(error, errors.GatedRepoError):
        return DataError(f"'{repo}' is gated. Accept its terms on the hub, and run: hf auth login")
    if status in (401, 403, 404):
        place = f"'{repo}'{f' at {revision!r}' if revision else ''}"
        return DataError(
            f"the hub has no {place} that you may read ({status}). Check the name. "
            "For a private model, run: hf auth login"
        )
    return None


def _cached_listing(repo: str, revision: str | None) -> tuple[str, list[str]] | None:
    folder = _repo_folder(repo)
    reference = folder / "refs" / (revision or "main")
    commit = reference.read_text().strip() if reference.is_file() else revision or ""
    snapshot = folder / "snapshots" / commit
    if not commit or not snapshot.is_dir():
        return None
    files = filter(Path.is_file, snapshot.rglob("*"))
    return commit, sorted(file.relative_to(snapshot).as_posix() for file in files)


def _remember(repo: str, revision: str, commit: str) -> None:
    """As the client does when it fetches a file by a branch's name, for the runs without it."""
    reference = _repo_folder(repo) / "refs" / revision
    with contextlib.suppress(OSError):  # A cache that cannot be written still serves.
        if revision != commit and (not reference.is_file() or reference.read_text() != commit):
            reference.parent.mkdir(parents=True, exist_ok=True)
            reference.write_text(commit)


def _repo_folder(repo: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, "--".join(["models", *repo.split("/")])).absolute()


def _listing(repo: str, revision: str | None) -> tuple[str, list[str]]:
    """The commit, and its files. Without the hub, those of them that were fetched before."""
    from huggingface_hub import HfApi

    try:
        facts = HfApi().model_info(repo, revision=revision, timeout=SECONDS_TO_ANSWER)
    except Exception as error:  # Its errors are those of whichever HTTP library it has.
        if refusal := _refusal(repo, revision, error):
            raise refusal from None
        if listing := _cached_listing(repo, revision):
            return listing
        raise DataError(
            f"cannot reach the hub for '{repo}', which was not fetched before: {reason(error)}. "
            "Check the connection, HF_ENDPOINT and HF_HUB_OFFLINE",
            cause="other",
        ) from None
    _remember(repo, revision or "main", str(facts.sha))
    return str(facts.sha), [file.rfilename for file in facts.siblings or ()]


def fetch(repo: str, revision: str | None, files: list[str], progress: Progress) -> dict[str, Any]:
    from huggingface_hub import hf_hub_download

    commit, names = _listing(repo, revision)
    wanted = list(dict.fromkeys([*files, *_companions(files, names)]))
    for done, name in enumerate(wanted):
        progress(done, len(wanted))
        try:
            hf_hub_download(repo, name, revision=commit)
        except Exception as error:
            raise _refusal(repo, revision, error) or DataError(
                f"cannot fetch '{name}' of '{repo}': {reason(error)}. Try again", cause="other"
            ) from None
    folder = _repo_folder(repo)
    return {"folder": str(folder / "snapshots" / commit), "commit": commit, "names": names}

"""`comity train`, `comity train-spans` and `comity adapt`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import comity
from comity.cli.options import File, Labels, Topic, reads_files
from comity.training_options import Architecture, SiteOptions

if TYPE_CHECKING:
    from comity.files.readers.source import ReadOptions

FileOrStore = Annotated[Path | None, Argument(help="A file of comments.  [default: the store]")]
Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The model folder to write.")]
Encoder = Annotated[
    str | None, Option(help="A Hugging Face name or a folder.  [default: by language and machine]")
]
Epochs = Annotated[int | None, Option(help="Passes over the data.  [default: by its size]")]
BatchSize = Annotated[int | None, Option(help="Comments per step.  [default: 16]")]
LearningRate = Annotated[float | None, Option(help="[default: by the encoder's width]")]
FrozenLayers = Annotated[
    int | None, Option(help="Leave so many lower layers untrained.  [default: a third on a CPU]")
]
Seed = Annotated[int, Option(min=0, max=2**31, help="Seeds the weights and the order of batches.")]
Int8 = Annotated[bool, Option(help="Export with int8 weights.")]


@reads_files("text", "title", "label", "article", "url", "topic", "date")
def train(
    reading: ReadOptions,
    output: Output,
    file: FileOrStore = None,
    labels: Labels = None,
    topic: Topic = None,
    encoder: Encoder = None,
    accept_error: Annotated[
        float, Option(help="The share of automatic acceptances that may be wrong.")
    ] = SiteOptions.accept_error,
    reject_error: Annotated[
        float, Option(help="The share of automatic rejections that may be wrong.")
    ] = SiteOptions.reject_error,
    reject_share: Annotated[
        float | None, Option(help="The share that your live forum rejects, if the file's differs.")
    ] = None,
    architecture: Annotated[
        Architecture, Option(help="How title and comment are joined.")
    ] = Architecture.default,
    paper_schedule: Annotated[
        bool, Option("--paper-schedule", help="Use the paper's epochs and rates.")
    ] = False,
    ngrams: Annotated[
        bool | None, Option(help="Blend in character n-grams.  [default: except for 'paper']")
    ] = None,
    epochs: Epochs = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    frozen_layers: FrozenLayers = None,
    seed: Seed = 0,
    int8: Int8 = True,
) -> None:
    """Learn a site's own rules from its moderators' decisions."""
    with _file_or_store(file) as path:
        summary = comity.train(
            path,
            output,
            labels=labels or (),
            topic=topic,
            encoder=encoder,
            accept_error=accept_error,
            reject_error=reject_error,
            reject_share=reject_share,
            architecture=architecture,
            paper_schedule=paper_schedule,
            ngrams=ngrams,
            epochs=epochs,
            batch_size=batch_size,
            learning_rate=learning_rate,
            frozen_layers=frozen_layers,
            seed=seed,
            int8=int8,
            **asdict(reading),
        )
    _report(summary)


@reads_files("text", "spans")
def train_spans(
    reading: ReadOptions,
    output: Output,
    file: FileOrStore = None,
    encoder: Encoder = None,
    tfidf: Annotated[
        bool, Option("--tfidf", help="Give the head each word's TF-IDF weight.")
    ] = False,
    word_list: Annotated[
        Path | None, Option(help="Tell the head which words are in this file.")
    ] = None,
    crf: Annotated[bool, Option("--crf", help="Decide all of a comment's words together.")] = False,
    validation: Annotated[
        Path | None, Option(help="Choose on this file.  [default: a tenth of FILE]")
    ] = None,
    seeds: Annotated[int, Option(help="Train this many times and keep the best.")] = 1,
    epochs: Epochs = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    frozen_layers: FrozenLayers = None,
    seed: Seed = 0,
    int8: Int8 = True,
) -> None:
    """Learn which words to mark."""
    with _file_or_store(file) as path:
        summary = comity.train_spans(
            path,
            output,
            validation=validation,
            word_list=word_list,
            tfidf=tfidf,
            crf=crf,
            seeds=seeds,
            int8=int8,
            encoder=encoder,
            epochs=epochs,
            batch_size=batch_size,
            learning_rate=learning_rate,
            frozen_layers=frozen_layers,
            seed=seed,
            **asdict(reading),
        )
    _report(summary)


@reads_files("text", "url", "topic")
def adapt(
    reading: ReadOptions,
    file: File,
    output: Output,
    topic: Topic = None,
    encoder: Encoder = None,
    epochs: Epochs = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    seed: Seed = 0,
) -> None:
    """Adapt an encoder to unlabelled comments; DIR then serves as --encoder."""
    options: dict[str, Any] = {
        "encoder": encoder,
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
    }
    _report(comity.adapt(file, output, topic=topic, seed=seed, **options, **asdict(reading)))


@contextmanager
def _file_or_store(file: Path | None) -> Iterator[Path]:
    if file:
        yield file
        return
    import tempfile

    from comity.store.database import Database
    from comity.store.exporting import export_training_data

    with tempfile.TemporaryDirectory() as folder, Database.open() as database:
        export_training_data(database, Path(folder) / "store.jsonl", required=True)
        yield Path(folder) / "store.jsonl"


def _report(summary: object) -> None:
    from comity.terminal import printable

    if summary:
        print(printable(str(summary)))

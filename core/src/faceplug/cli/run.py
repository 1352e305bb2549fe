"""`faceplug run`."""

from collections.abc import Iterator

from faceplug.cli import flags
from faceplug.cli.terminal import print_json, print_table, progress_display, say
from faceplug.components.slots import Spec
from faceplug.evaluation.result import Result
from faceplug.evaluation.run import evaluate
from faceplug.plugins.compose import compose


def run(
    method: flags.Method = None,
    preprocess: flags.Preprocess = None,
    feature: flags.Feature = None,
    coder: flags.Coder = None,
    learner: flags.Learner = None,
    classifier: flags.Classifier = None,
    settings: flags.Settings = None,
    plugins: flags.Plugins = None,
    dataset: flags.Dataset = None,
    label: flags.Label = "person",
    protocol: flags.Protocol = "random:0.5",
    where: flags.Where = None,
    corrupt: flags.Corrupt = None,
    repeats: flags.Repeats = 1,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = None,
    as_json: flags.Json = False,
) -> None:
    """Measure one pipeline on one data set."""
    flags.load_plugins(plugins)
    values = flags.pairs("--set", settings)
    dataset_options = {
        path.removeprefix("dataset."): values.pop(path) for path in list(values) if path.startswith("dataset.")
    }
    pipeline = compose(
        method,
        preprocess=preprocess or None,
        feature=feature,
        coder=coder,
        learner=learner,
        classifier=classifier,
        settings=values,
    )
    with progress_display():
        result = evaluate(
            pipeline,
            dataset,
            dataset_options=dataset_options,
            label=label,
            protocol=protocol,
            where={name: values.split(",") for name, values in flags.pairs("--where", where).items()},
            corrupt=corrupt,
            repeats=repeats,
            seed=seed,
            jobs=jobs,
        )
    if as_json:
        print_json(result.as_dict())
    else:
        _print(result)


def _print(result: Result) -> None:
    facts = result.as_dict()
    print_table(_pipeline_rows(facts["pipeline"], ""))
    say()
    kind = " (synthetic faces)" if facts["synthetic"] else ""
    say(
        f"Data      {result.dataset}{kind}: {facts['n_images']} images, {facts['n_classes']} classes ({facts['label']})"
    )
    say(f"Protocol  {result.protocol}, seed {result.seed}: {facts['n_train']} train, {facts['n_test']} test")
    if result.corrupt:
        say(f"Corrupt   {result.corrupt}, on the test images")
    for note in _notes(result):
        say(f"Note      {note}")
    spread = (
        ""
        if result.deviation is None
        else f"standard deviation {result.deviation:.2%} over {len(result.trials)} splits; "
    )
    say("Accuracy  {:.2%} ({}95% interval {:.1%} to {:.1%})".format(result.accuracy, spread, *result.interval))
    if result.measures:
        say("Means     " + ", ".join(f"{name} {values.mean():.3g}" for name, values in result.measures.items()))
    stages = ", ".join(f"{name} {seconds:.2f}" for name, seconds in result.seconds.items())
    say(f"Seconds   {sum(result.seconds.values()):.2f}: {stages}")


def _pipeline_rows(spec: Spec, prefix: str) -> Iterator[tuple[str, str, str]]:
    """A row for each component below `spec`, under the path that `--set` knows it by."""
    for key, value in spec.items():
        members = (
            {f"{key}.{at}": member for at, member in enumerate(value)} if isinstance(value, list) else {key: value}
        )
        for path, member in members.items():
            if isinstance(member, dict):
                options = [f"{name}={_text(item)}" for name, item in member.items() if name != "name" and _text(item)]
                yield prefix + path, member["name"], " ".join(options)
                yield from _pipeline_rows(member, f"{prefix}{path}.")


def _text(value: object) -> str:
    """An option's value as `--set` takes it; empty for a slot."""
    if isinstance(value, list):
        return "+".join(filter(None, map(_text, value)))
    return (
        ""
        if isinstance(value, dict)
        else str(value).lower()
        if value is None or isinstance(value, bool)
        else str(value)
    )


def _notes(result: Result) -> Iterator[str]:
    faces = result.data.faces
    if faces.passed_over:
        yield f"files and empty folders passed over, as they are not samples: {faces.passed_over}"
    if result.data.unlabelled:
        yield f"images left out, as they have no {result.data.label}: {result.data.unlabelled}"
    for item in faces.skipped:
        yield f"skipped {item.file}: {item.reason}"
    if result.duplicates:
        yield f"test images with the same pixels as a training image: {result.duplicates}"

"""`faceplug run`."""

from faceplug.api.comparison import check_results_folder, compare
from faceplug.cli import flags
from faceplug.cli.terminal import complain, print_json, print_table, progress_display, say
from faceplug.components.slots import outline
from faceplug.experiments.result import Result
from faceplug.support.errors import FaceplugError


def run(
    method: flags.Method = None,
    preprocess: flags.Preprocess = None,
    feature: flags.Feature = None,
    coder: flags.Coder = None,
    learner: flags.Learner = None,
    classifier: flags.Classifier = None,
    settings: flags.Settings = None,
    tune: flags.Tunes = None,
    plugins: flags.Plugins = None,
    dataset: flags.Dataset = None,
    label: flags.Label = None,
    protocol: flags.Protocol = None,
    where: flags.Where = None,
    corrupt: flags.Corrupt = None,
    repeats: flags.Repeats = None,
    seed: flags.Seed = None,
    config: flags.Config = None,
    out: flags.Out = None,
    device: flags.Device = None,
    jobs: flags.Jobs = None,
    as_json: flags.Json = False,
) -> None:
    """Measure one pipeline on one data set."""
    plan = flags.planned(
        config,
        plugins,
        methods=method,
        datasets=dataset,
        preprocess=preprocess,
        feature=feature,
        coder=coder,
        learner=learner,
        classifier=classifier,
        set=settings,
        tune=tune,
        label=label,
        protocol=protocol,
        where=where,
        corrupt=corrupt,
        repeats=repeats,
        seed=seed,
        device=device,
    )
    if len(plan.contenders) * len(plan.tasks) > 1:
        raise FaceplugError(f"{config} holds several methods, data sets or swept values: use faceplug compare.")
    if out:
        check_results_folder(out)
    with progress_display():
        comparison = compare(plan, jobs=jobs, keep_going=False)
    (result,) = comparison.results()
    if as_json:
        print_json(result.as_dict())
    else:
        _print(result)
    for departure in comparison.departures():
        complain(f"Warning: {departure}.")
    if out:
        comparison.save(out)
        complain(f"Wrote {out / 'report.html'} and its tables.")


def _print(result: Result) -> None:
    data, task, first = result.data, result.task, result.trials[0].split
    print_table(outline(result.pipeline.spec))
    say()
    kind = " (synthetic faces)" if data.faces.synthetic else ""
    say(f"Data      {result.reader.name}{kind}: {len(data.labels)} images, {len(data.classes)} classes ({data.label})")
    say(f"Protocol  {task.protocol}, seed {result.seed}: {len(first.train)} train, {len(first.test)} test")
    if task.corrupt:
        say(f"Corrupt   {task.corrupt}, on the test images")
    if result.trials[0].chosen:
        say(f"Tuned     {'; '.join(trial.chosen for trial in result.trials)}")
    for note in result.notes():
        say(f"Note      {note}")
    spread = ""
    if result.deviation is not None:
        spread = f"standard deviation {result.deviation:.2%} over {len(result.trials)} splits; "
    low, high = result.interval
    say(f"Accuracy  {result.accuracy:.2%} ({spread}95% interval {low:.1%} to {high:.1%})")
    if result.open_set:
        say(f"Open set  {result.open_set.true_at(0.01):.2%} accepted and rightly named, with 1% of strangers accepted")
    if result.measures:
        say("Means     " + ", ".join(f"{name} {values.mean():.4g}" for name, values in result.measures.items()))
    stages = ", ".join(f"{name} {seconds:.2f}" for name, seconds in result.seconds.items())
    say(f"Seconds   {sum(result.seconds.values()):.2f}: {stages}")

"""What an experiment must do."""

from faceplug.api.reproduction import study_config
from faceplug.components.experiment import Experiment
from faceplug.experiments.planning import plan
from faceplug.testing.contract import Contract, require

contract = Contract()


@contract
def studies_can_be_planned(experiment: Experiment) -> None:
    """Name installed methods and real options."""
    require(experiment.studies and experiment.claims, "it has no study or no claim")
    for name, study in experiment.studies.items():
        for data in (study.data, *study.stand_ins):
            refusals = [row.refusal for row in plan(study_config(study, data, data.name)).contenders if row.refusal]
            require(not refusals, f"in the study {name}, {' '.join(refusals)}")

"""Writes fictional experiments and models to the SQLite file named by the argument."""
import os
import sys

os.environ["MLFLOW_LOGGING_LEVEL"] = "WARNING"

from mlflow.entities import Metric, Param, RunStatus, RunTag
from mlflow.store.model_registry.sqlalchemy_store import SqlAlchemyStore as Registry
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore as Tracking

START = 1740819600000  # 2025-03-01 09:00 UTC
HOUR = 3600000

uri = "sqlite:///" + sys.argv[1]
# With this artifact root the file holds no paths, so it can be copied.
tracking = Tracking(uri, "mlflow-artifacts:/")
registry = Registry(uri)

for e, (name, model) in enumerate([("leaf-disease", "leaf-classifier"), ("ferry-delays", "delay-predictor"), ("review-sentiment", None)]):
    experiment = tracking.create_experiment(name)
    finished = []
    for i in range(8):
        start = START + (e * 24 + i) * HOUR
        owner = ["ada", "bram", "cleo"][i % 3]
        accuracy = 0.7 + 0.03 * ((i * 3 + e * 2) % 8) + 0.004 * e
        run = tracking.create_run(experiment, owner, start, [], f"{name.split('-')[0]}-{i + 1}").info
        tracking.log_batch(
            run.run_id,
            params=[
                Param("learning_rate", ["0.1", "0.01", "0.003", "0.001"][i % 4]),
                Param("batch_size", ["32", "64"][i // 4]),
                Param("optimizer", ["adam", "sgd"][i % 2]),
            ],
            metrics=[
                Metric(key, round(value, 3), start + step * 60000, step)
                for step in range(10)
                for key, value in [("accuracy", accuracy - 0.02 * (9 - step)), ("loss", (1 - accuracy) * (2 - step / 9))]
            ],
            tags=[RunTag("mlflow.user", owner), RunTag("owner", owner), RunTag("dataset", ["v1", "v2"][i // 4])],
        )
        failed = i == 6
        tracking.update_run_info(run.run_id, RunStatus.FAILED if failed else RunStatus.FINISHED, start + (10 + i) * 60000, None)
        if not failed:
            finished.append((accuracy, run))
    if model:
        registry.create_registered_model(model, description=f"Trained in the {name} experiment.")
        for _, run in sorted(finished, key=lambda pair: pair[0])[-2:]:
            registry.create_model_version(model, "mlflow-artifacts:/model", run.run_id)
        registry.set_registered_model_alias(model, "champion", "1")

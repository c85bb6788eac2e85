# /// script
# requires-python = ">=3.14"
# dependencies = ["rectools[torch]>=0.19"]
# ///
"""RecTools' SASRec. It needs an older pandas than graphrec, and so an environment of its own.

uv run --script benchmarks/sasrec_peer.py TRAIN LISTS N MINUTES

It trains for so many minutes, writes each user's list, and prints the seconds and epochs.
"""

import json
import sys
import time
from datetime import timedelta

import pandas as pd
from pytorch_lightning import Trainer
from rectools.dataset import Dataset
from rectools.models import SASRecModel

# The sizes of the SASRec paper, with the full softmax that later work found to be better.
SIZES = {"n_blocks": 2, "n_heads": 1, "n_factors": 64, "session_max_len": 50}
MOST_EPOCHS = 200


def main(train_file: str, lists_file: str, n: str, minutes: str) -> None:
    train = pd.read_csv(train_file, dtype={"user_id": str, "item_id": str})
    train = train.assign(datetime=pd.to_datetime(train.pop("timestamp"), unit="s"), weight=1)
    dataset = Dataset.construct(train)

    def trainer() -> Trainer:
        return Trainer(
            accelerator="cpu",
            max_epochs=MOST_EPOCHS,
            max_time=timedelta(minutes=float(minutes)),
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )

    model = SASRecModel(**SIZES, lr=0.003, get_trainer_func=trainer)
    start = time.perf_counter()
    model.fit(dataset)
    seconds = time.perf_counter() - start
    lists = model.recommend(train["user_id"].unique(), dataset, int(n), filter_viewed=True)
    lists[["user_id", "item_id", "rank"]].to_csv(lists_file, index=False)
    epochs = model.fit_trainer.global_step / model.fit_trainer.num_training_batches
    print(json.dumps({"seconds": seconds, "epochs": epochs}))


if __name__ == "__main__":
    main(*sys.argv[1:])

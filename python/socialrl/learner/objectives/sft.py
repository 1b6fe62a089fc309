"""Supervised fine-tuning: the cross-entropy of the trainee's own tokens, and of no others."""

from ..episodes import Batch
from ..forward import of_targets, predict
from . import Figures, Objective


class SFT(Objective):
    def measure(self, batch: Batch) -> Figures:
        logprobs, _ = predict(self.policy.network, batch)
        return {"loss": -of_targets(logprobs, batch), "accuracy": logprobs.argmax(-1) == batch.targets}

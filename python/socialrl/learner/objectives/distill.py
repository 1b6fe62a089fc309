"""On-policy distillation: reverse KL to each episode's teacher, at every token that the student wrote."""

import torch

from ..episodes import Batch, Episode
from ..forward import predict
from . import Figures, Objective

# Stands for the log of 0, which would make NaN of a product with 0.
NEVER = -1e4


def buckets(logprobs: torch.Tensor, top: torch.Tensor) -> torch.Tensor:
    """The log-probs of some tokens, and last that of all the others together."""
    tail = logprobs.scatter(-1, top, NEVER).logsumexp(-1, keepdim=True)
    return torch.cat([logprobs.gather(-1, top), tail], -1).clamp(min=NEVER)


def reverse_kl(student: torch.Tensor, teacher: torch.Tensor) -> torch.Tensor:
    """Between buckets. Without the tail the sum is no KL, and a student could lower it by leaving the teacher's top."""
    return (student.exp() * (student - teacher)).sum(-1)


class Distill(Objective):
    @torch.no_grad()
    def prepare(self, episodes: list[Episode]) -> None:
        for checkpoint in sorted({episode.teacher for episode in episodes}):
            with self.shelf.using(checkpoint) as teacher:
                self.check_tokenizer(teacher, checkpoint)
                for batch in self.batches([episode for episode in episodes if episode.teacher == checkpoint]):
                    logprobs, _ = predict(teacher.network, batch)
                    top = logprobs.topk(min(self.settings.teacher_top_k, logprobs.shape[1])).indices
                    batch.note("top", top)
                    batch.note("teacher", buckets(logprobs, top))

    def measure(self, batch: Batch) -> Figures:
        logprobs, _ = predict(self.policy.network, batch)
        kl = reverse_kl(buckets(logprobs, batch.noted("top")), batch.noted("teacher"))
        return {"loss": kl, "teacher_kl": kl}

"""On-policy distillation: reverse KL to each episode's teacher, at every token that the student wrote."""

import torch

from ..episodes import Batch, Episode
from ..forward import reduce_logprobs
from . import Metrics, Objective

# Stands in for -inf, which gives NaN when multiplied by 0.
LOG_ZERO = -1e4


def top_k_and_tail(logprobs: torch.Tensor, top: torch.Tensor) -> torch.Tensor:
    """The log-probs of the top tokens, followed by one bucket for all other tokens together."""
    tail = logprobs.scatter(-1, top, LOG_ZERO).logsumexp(-1, keepdim=True)
    return torch.cat([logprobs.gather(-1, top), tail], -1).clamp(min=LOG_ZERO)


def reverse_kl(student: torch.Tensor, teacher: torch.Tensor) -> torch.Tensor:
    """Over top_k_and_tail. Without the tail, a student could lower the sum by moving its mass out of the teacher's top k."""
    return (student.exp() * (student - teacher)).sum(-1)


class Distill(Objective):
    @torch.no_grad()
    def prepare(self, episodes: list[Episode]) -> None:
        def top_tokens(logprobs: torch.Tensor, _: slice) -> tuple[torch.Tensor, ...]:
            top = logprobs.topk(min(self.settings.teacher_top_k, logprobs.shape[1])).indices
            return top, top_k_and_tail(logprobs, top)

        for checkpoint in sorted({episode.teacher for episode in episodes}):
            with self.model_cache.using(checkpoint) as teacher:
                self.check_tokenizer(teacher, checkpoint)
                for batch in self.passes.batches([episode for episode in episodes if episode.teacher == checkpoint], frozen=True):
                    top, logprobs, _ = reduce_logprobs(teacher.network, batch, top_tokens)
                    for episode, part in batch.split(top):
                        episode.teacher_top_ids = part
                    for episode, part in batch.split(logprobs):
                        episode.teacher_logprobs = part

    def compute_loss(self, batch: Batch) -> Metrics:
        top = torch.cat([episode.teacher_top_ids for episode in batch.episodes])
        student, _ = reduce_logprobs(self.policy.network, batch, lambda logprobs, rows: (top_k_and_tail(logprobs, top[rows]),))
        kl = reverse_kl(student, torch.cat([episode.teacher_logprobs for episode in batch.episodes]))
        return {"loss": kl, "teacher_kl": kl}

"""A trained recommender: its file, and decoding with V-Trans4Style's style conditioning."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, normalize

from engagecut.editors.transitions.catalog import NAMES
from engagecut.editors.transitions.ends import Reading
from engagecut.editors.transitions.learned.networks import START, Recommender, clip_features, windows
from engagecut.editors.transitions.style import Style
from engagecut.errors import EngagecutError
from engagecut.files import output_file, require_file
from engagecut.versions import refuse_newer

VERSION = 1
DESCENT_STEPS = 5
DESCENT_RATE = 0.05
NEIGHBOURS = 3


@dataclass(frozen=True)
class Model:
    network: Recommender
    styles: dict[str, Tensor]
    """The embeddings of the styles that its corpus labelled."""

    def save(self, path: Path) -> None:
        with output_file(path) as scratch:
            torch.save(
                {"version": VERSION, "weights": self.network.state_dict(), "styles": self.styles}, scratch
            )

    @classmethod
    def load(cls, path: Path) -> "Model":
        require_file(path)
        try:
            saved = torch.load(path, weights_only=True)
            refuse_newer(saved["version"], path.name, VERSION)
            network = Recommender(saved["weights"]["embeddings"])
            network.load_state_dict(saved["weights"])
            return cls(network.eval(), saved["styles"])
        except EngagecutError:
            raise
        except Exception as error:  # A foreign file fails in any way.
            raise EngagecutError(
                f"{path.name} is not a transitions model. Make one with `engagecut train transitions`."
            ) from error

    def style_embedding(self, name: str, style: Style) -> Tensor:
        """A style that the corpus lacked is the mean of its transitions, by its file's weights."""
        mean = torch.tensor(style.shares).float() @ self.network.embeddings
        return self.styles.get(name, normalize(mean, dim=0))

    def likeness(self, picks: Sequence[int], target: Tensor) -> float:
        return float(cosine_similarity(self.network.embeddings[list(picks)].mean(0), target, dim=0))

    def rank(self, readings: Sequence[Reading], target: Tensor | None, swap: bool = True) -> list[list[str]]:
        """Every transition for each join, best first, drawn towards the `target` style if there is one."""
        clips, network = clip_features(readings), self.network
        picks: list[int] = []
        scores = []
        for window in windows(len(clips)):
            latent = network.encode(clips[None, window]).detach()
            for _ in range(window.start, window.stop - 1):
                previous = torch.tensor([[START, *picks][window.start :]])
                steered = (
                    latent if target is None else self._steer(latent, clips[window], previous, picks, target)
                )
                scores.append(network.logits(network.decode(steered, previous))[0, -1].detach())
                picks.append(int(scores[-1].argmax()))
        if target is not None and swap:
            picks = self.swap_neighbours(picks, target)
        orders = (
            [pick, *row.argsort(descending=True).tolist()] for pick, row in zip(picks, scores, strict=True)
        )
        return [[NAMES[index] for index in dict.fromkeys(order)] for order in orders]

    def _steer(
        self, latent: Tensor, clips: Tensor, previous: Tensor, picks: list[int], target: Tensor
    ) -> Tensor:
        """Moves z so that the mean embedding so far nears the style's, while z still rebuilds the clips."""
        network, latent = self.network, latent.clone().requires_grad_()
        so_far = network.embeddings[picks].sum(0)
        optimiser = torch.optim.Adam([latent], DESCENT_RATE)
        for _ in range(DESCENT_STEPS):
            chances = network.logits(network.decode(latent, previous))[0, -1].softmax(0)
            distance = 1 - cosine_similarity(so_far + chances @ network.embeddings, target, dim=0)
            # One join moves a long video's mean less, so its pull is scaled to stay the same.
            loss = distance * (len(picks) + 1) + network.clip_error(latent[0], clips).mean()
            (latent.grad,) = torch.autograd.grad(loss, latent)
            optimiser.step()
        return latent.detach()

    def swap_neighbours(self, picks: list[int], target: Tensor) -> list[int]:
        """Swaps each transition for one of its nearest where that brings the whole closer to the style."""
        embeddings = self.network.embeddings
        nearest = (embeddings @ embeddings.T).topk(NEIGHBOURS + 1).indices
        total, swapped = embeddings[picks].sum(0), []
        for pick in picks:
            totals = total - embeddings[pick] + embeddings[nearest[pick]]
            best = int(cosine_similarity(totals, target[None]).argmax())
            swapped.append(int(nearest[pick][best]))
            total = totals[best]
        return swapped

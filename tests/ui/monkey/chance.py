"""The monkey's random choices, and the record of them."""

import random
from collections import Counter, deque


class Chance(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.log = deque(maxlen=30)
        self.seen, self.used = set(), Counter()
        """The names of what there was to pick from."""

    def pick(self, options, names, weights=None):
        """What has seldom been used is likelier, so that every corner is reached."""
        self.seen.update(names)
        pairs = zip(weights or [1] * len(names), names, strict=True)
        (place,) = self.choices(
            range(len(names)), [each * (1 + 12 / (1 + self.used[name])) for each, name in pairs]
        )
        self.used[names[place]] += 1
        self.log.append(names[place])
        return options[place]

"""Check the options that every caller takes: the engine's, and those that analyses declare."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from tallymark.analyses import ANALYSES
from tallymark.engine.options import Options, checked_options
from tallymark.messages.errors import OptionError
from tallymark.messages.message import joined

OF_ANALYSES = {name: option for analysis in ANALYSES for name, option in analysis.options.items()}
KNOWN = (*(checked_options.__kwdefaults__ or ()), *OF_ANALYSES)


def options_from(given: Mapping[str, Any], caller: str) -> Options:
    for name in given:
        if name not in KNOWN:
            raise OptionError(
                "{caller} does not take {name}=. Its options are {known}.",
                "{caller} 不接受 {name}=。可用的选项有 {known}。",
                caller=caller,
                name=name,
                known=joined(KNOWN),
            )
    options = checked_options(**{name: value for name, value in given.items() if name not in OF_ANALYSES})
    own = {name: option.check(given[name]) for name, option in OF_ANALYSES.items() if given.get(name) is not None}
    return dataclasses.replace(options, of_analyses=own) if own else options

"""Which texts are units, in a row of their own or at the end of a column's name."""

import re

from costfit_gui.core.numerals import CURRENCY

_UNIT = re.compile(
    r"([kMGcmµμun]?(m|g|s|N|Pa|J|W|Wh|V|A|Hz|L|l|mol|Ω|ohm|cal|bar|gf)|K|h|hrs?|min|sec|in|ft|sq ?ft|sq ?m"
    r"|mi|lbs?f?|oz|psi|ksi|hPa|rpm|ppm|ppb|mph|mpg|dB|deg ?[CF]?|rad|yrs?"
    r"|(year|month|day|hour|minute|second|point|dollar)s"
    r"|(?i:(мк|[мксМГ])?(м|г|с|н|па|дж|вт|в|а|гц|ом))"
    r"|°[CF]?|[%‰℃℉\u3380-\u33df]|[천만억]?\s?원|초|분|시간|명|개|점|평|세|건|zł|"
    + CURRENCY
    + r")(\^?-?[23]|[²³])?"
)
_ONLY_IN_NAMES = re.compile(
    r"counts?|cps|a\.u\.|[kM]?eV|[mµμun]M|[mµμunp]F|mT|Å|day|atm|[Tt]orr|[wa]t ?%|HV|-"
    r"|[mµμu]?S|d[Llm]|I?U|bpm|ha|mmHg|cP|cSt|[kM]?Bq|[mµμ]?Sv|mH|lx|일|주|개월|년|(m?Pa s|k?N m)"
)
_SYMBOL = re.compile(r"[A-Za-zµμΩ]{1,4}[²³]?")
_NAME_AND_UNIT = re.compile(r"(?P<head>\w[\w .,']*?)(?P<gap> ?)[(\[](?P<unit>.+)[)\]]")
_TRANSFORMED = re.compile(
    r"(?<![a-z])(ln|lg|sqrt|(exp|sin|cos|tan|inv)\b)|log|squared|inverse|[²³]|[x ]10|로그|제곱", re.I
)
"""In a name such as ln D (m²/s), the unit is not that of the values."""
TIME_NAME = re.compile(r"^t$|time|period|duration|elapsed|시간|주기", re.IGNORECASE)


def is_unit(cell: str) -> bool:
    return all(_UNIT.fullmatch(part.strip()) for part in re.split("[/·*]", cell.removeprefix("1/")))


def unit_in_name(name: str) -> str:
    """Return the unit that ends a name such as Load (kN), or an empty text if that may be a remark."""
    match = _NAME_AND_UNIT.fullmatch(name)
    if not match or _TRANSFORMED.search(match["head"]):
        return ""
    unit = match["unit"].strip()
    may_be_word = unit in ("min", "in") or (unit == "s" and not match["gap"])  # Temp (min), Year(s)
    if may_be_word and not TIME_NAME.search(match["head"]):
        return ""
    parts = re.split("[/·*]", re.sub(r"[()¹⁻]|\^?-1", "", unit.removeprefix("1/")))
    known = [each for each in parts if is_unit(each) or _ONLY_IN_NAMES.fullmatch(each)]
    # A plain unit in a ratio vouches for the other symbols, as mol does in mol/cell. One letter cannot.
    is_vouched = any(len(each) > 1 and each not in ("min", "in") for each in known)
    return unit if known == parts or (is_vouched and all(map(_SYMBOL.fullmatch, parts))) else ""

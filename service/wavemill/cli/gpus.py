"""`wavemill gpus`."""

import json

from wavemill.model.gpus import DEFAULT_GPU, RADV
from wavemill.model.text import printable
from wavemill.operations.gpus import offered_gpus


def print_gpus(*, as_json: bool) -> None:
    offers = offered_gpus()
    if as_json:
        print(json.dumps([offer._asdict() for offer in offers], indent=2))
        return
    usable = [offer for offer in offers if not offer.error]
    width = max(len(offer.gpu) for offer in usable)
    for offer in usable:
        source = f"{offer.provider}, {offer.version}" if offer.version else "Wavemill's estimates"
        print(printable(f"{offer.gpu:{width}}  {source}{' (the default)' if offer.gpu == DEFAULT_GPU else ''}"))
    errors = [offer.error for offer in offers if offer.provider == RADV]
    if not errors:
        print("Mesa's RADV is not installed. Debian and Ubuntu have it in the package mesa-vulkan-drivers.")
    elif all(errors):
        print(printable(f"Mesa's RADV does not work: {errors[0]}."))
    else:
        print("RADV takes Mesa's names for other chips too. From navi10 on, add /wave32 or /wave64 for a wave size.")

"""JSON requests."""

import json
from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser


class StorableJSONParser(JSONParser):
    """Refuses JSON that Python reads, but that can be neither stored nor quoted in a reply."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError) as error:
            causes = "half of a surrogate pair, an infinite number or too many levels"
            raise ParseError(f"The JSON holds {causes}.") from error
        return data

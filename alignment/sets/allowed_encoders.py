"""The encoders that the server's owner allows. A web user can name no other model, and no folder."""

from pathlib import PurePath

from django import forms
from django.conf import settings

from alignment.engine.neural.cache import is_stored
from alignment.engine.neural.catalogue import MINILM, PUBLISHED, published, readable_size
from workbench.core.errors import InputError


def allowed_encoders() -> list[str]:
    """WORKBENCH_ENCODERS, with short names made full. The first is the default."""
    names = settings.ENCODERS or [model.name for model in PUBLISHED]
    return list(dict.fromkeys(map(_full_name, names)))


class EncoderField(forms.ChoiceField):
    """A choice among the allowed encoders. Make it when its form is made, since it says what is stored."""

    def __init__(self, help_text: str = "The pretrained model that neural reads the text with") -> None:
        names = allowed_encoders()
        choices = [(name, _label(name)) for name in names]
        super().__init__(
            choices=choices, initial=names[0], required=False, label="Encoder", help_text=help_text
        )
        self.error_messages["invalid_choice"] = f"This server allows only {', '.join(names)}.".replace(
            "%", "%%"
        )

    def to_python(self, value: object) -> str:
        return _full_name(str(value)) if value else self.initial


def _full_name(name: str) -> str:
    return model.name if (model := published(name.strip())) else name.strip()


def _label(name: str) -> str:
    """With the size of any download, so that nobody starts one unawares."""
    model = published(name)
    label = "MiniLM: three times as fast, less accurate" if model == MINILM else PurePath(name).name
    try:
        if is_stored(name) or PurePath(name).is_absolute():
            return label
    except InputError:  # a folder that lacks a file, which the job will name
        return label
    return f"{label} (downloads {readable_size(model.size) if model else 'it'} on first use)"

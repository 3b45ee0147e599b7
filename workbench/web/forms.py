"""Forms are the one place where input is checked and acted on. Pages and the API both submit them."""

from collections.abc import Mapping
from typing import Any, Self

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict
from django.utils.text import capfirst

from workbench.core.errors import InputError
from workbench.core.options import Option, Settings
from workbench.core.text import MAX_TEXT_BYTES, decode_lines

ACRONYMS = ("aer", "arpa", "bleu", "lm", "mert", "nb", "pb", "smr")
SWITCHES = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)
# The default of a form's keyword arguments. Only the API's description leaves them out: it builds each form
# to read its fields. So they keep the type of what a request gives.
ABSENT: Any = None


class ActionForm(forms.Form):
    """A form that does something. Subclasses write `save`, and may raise `InputError` there or in `clean`."""

    title = ""
    intro = ""
    button = "Save"
    settings_classes: tuple[type[Settings], ...] = ()  # each option becomes a field
    essential: tuple[str, ...] = ()  # if given, every other field that may be left alone is folded away
    advanced: tuple[str, ...] = ()  # fields folded away under "More settings"
    shown_when: Mapping[str, tuple[str, tuple[str, ...]]] = {}  # field: (another field, its values)
    preview_template = ""  # with `preview`: what saving would store, shown beside the form

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self.prefilled: set[str] = set()  # the fields whose values came with the page's address
        for name, spec in self.options().items():
            self.fields.setdefault(name, option_field(name, spec))
        self.order_fields(self.field_order)

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {name: spec for group in cls.settings_classes for name, spec in group.options().items()}

    @classmethod
    def filled(cls, values: Mapping[str, Any], **kwargs: Any) -> Self:
        """The form as a program submits it: values and files together, and defaults for what is left out."""
        fields = cls(**kwargs).fields
        if unknown := sorted(set(values) - set(fields) - {"csrfmiddlewaretoken"}):
            raise InputError(f"There is no field {unknown[0]!r}. The fields are {', '.join(fields)}.")
        data: MultiValueDict[str, Any] = MultiValueDict()
        for name, field in fields.items():
            if name in values:
                value = values.getlist(name) if isinstance(values, MultiValueDict) else values[name]
            else:
                value = field.initial
            if value is not None:
                data.setlist(name, _as_posted(name, field, value))
        return cls(data, data, **kwargs)

    @classmethod
    def from_query(cls, query: Mapping[str, Any], **kwargs: Any) -> Self:
        """The checked form for a query string, which may hold other parameters too."""
        form = cls.filled({name: query[name] for name in cls.base_fields if query.get(name)}, **kwargs)
        form.require_valid()
        return form

    def require_valid(self) -> None:
        if not self.is_valid():
            raise InputError(" ".join(self.problems()))

    def full_clean(self) -> None:
        hidden = [name for name in self.shown_when if name in self.fields and self._was_hidden(name)]
        for name in hidden:
            self.fields[name].disabled = True  # which gives it its default
        try:
            super().full_clean()
        except InputError as error:
            self.add_error(None, str(error))
        except OverflowError:  # SQLite's answer to a list of choices with an impossible id
            self.add_error(None, "A number is too large.")
        for name in hidden:
            self.fields[name].disabled = False

    def _was_hidden(self, name: str) -> bool:
        """A page sends nothing for a field that does not apply."""
        other, values = self.shown_when[name]
        sent = name in self.data or name in self.files
        return self.is_bound and not sent and str(self.data.get(other)) not in values

    def save(self) -> Any:
        """Do what was asked, and return the object whose page comes next."""
        raise NotImplementedError

    def preview(self) -> dict[str, Any]:
        """What `save` would store, as JSON. Stores nothing."""
        raise NotImplementedError

    def submit(self) -> Any:
        """Check and save, for code that has no page on which to show errors."""
        self.require_valid()
        return self.save()

    def problems(self) -> list[str]:
        return [
            f"{self[name].label}: {error}" if name in self.fields else str(error)
            for name, errors in self.errors.items()
            for error in errors
        ]

    def sections(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        """The visible fields: those shown at once, and those folded away."""
        generated = {name for name, spec in self.options().items() if spec.advanced} - set(self.base_fields)
        folded = {*self.advanced, *generated}
        if self.essential:
            optional = (
                name for name, own in self.fields.items() if not own.required or own.initial is not None
            )
            folded = {*folded, *optional} - set(self.essential)
        fields = self.visible_fields()
        return (
            [field for field in fields if field.name not in folded],
            [field for field in fields if field.name in folded],
        )

    def unfolded(self) -> bool:
        """Whether the folded fields need to be seen: one is wrong, or the page's address filled one in."""
        names = {field.name for field in self.sections()[1]}
        return bool(names & (self.errors.keys() | self.prefilled)) or bool(self.non_field_errors())


def _as_posted(name: str, field: forms.Field, value: Any) -> list[Any]:
    """A value as a page posts it. Django's fields expect no other, and would take "0" for a ticked box."""
    items = list(value) if isinstance(value, list | tuple) else [value]
    if isinstance(field, forms.JSONField):
        return items
    if len(items) > 1 and not isinstance(field, LIST_FIELDS):
        raise InputError(f"The field {name!r} takes one value, not {len(items):,}.")
    if any(isinstance(item, dict | list) for item in items):
        raise InputError(f"The field {name!r} takes plain values, not objects or nested lists.")
    if not isinstance(field, forms.BooleanField):
        return [str(item) if isinstance(item, int | float) else item for item in items]
    if any(str(item).lower() not in SWITCHES for item in items):
        raise InputError(f"The field {name!r} must be true or false.")
    return [SWITCHES[str(item).lower()] for item in items]


def switched_on(query: Mapping[str, Any], name: str) -> bool:
    """Whether a query string has `?name`, alone or with a value such as true."""
    return name in query and SWITCHES.get(query[name].lower() or "on", False)


def label_of(name: str) -> str:
    """A setting's or a record's key, as forms and pages show it."""
    words = name.lower().replace("n_best", "n-best").split("_")
    return capfirst(" ".join(word.upper() if word in ACRONYMS else word for word in words))


def option_field(name: str, spec: Option) -> forms.Field:
    common: dict[str, Any] = {
        "label": label_of(name),
        "initial": spec.default,
        "help_text": capfirst(spec.help),
    }
    bounds: dict[str, Any] = {"min_value": spec.low, "max_value": spec.high}
    if spec.choices:
        return forms.ChoiceField(choices=[(choice, choice) for choice in spec.choices], **common)
    if isinstance(spec.default, bool):
        return forms.BooleanField(required=False, **common)
    if isinstance(spec.default, int):
        return forms.IntegerField(**bounds, **common)
    if isinstance(spec.default, float):
        return forms.FloatField(**bounds, **common)
    return forms.CharField(required=bool(spec.default), max_length=200, **common)


def name_field(help_text: str = "", required: bool = False) -> forms.CharField:
    return forms.CharField(max_length=100, required=required, help_text=help_text)


def encoding_field() -> forms.CharField:
    return forms.CharField(initial="utf-8", max_length=30, help_text="Of the files, such as utf-16 or cp1252")


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """One file or several."""

    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> Any:
        clean_one = super().clean
        return [file for upload in data or [None] if (file := clean_one(upload, initial))]


LIST_FIELDS = (FilesField, forms.ModelMultipleChoiceField, forms.MultipleChoiceField)


def upload_bytes(upload: UploadedFile) -> bytes:
    upload.seek(0)
    return upload.read(MAX_TEXT_BYTES + 1)


def upload_lines(upload: UploadedFile, encoding: str = "utf-8") -> list[str]:
    return decode_lines(upload_bytes(upload), str(upload.name), encoding)

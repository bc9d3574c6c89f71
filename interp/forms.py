from typing import Any

from django import forms

from animestudio.projects.models import Project
from interp.export import Format


class KeysForm(forms.Form):
    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        for name in ("first", "last"):
            self.fields[name] = forms.ModelChoiceField(project.pictures.all())


class NameForm(forms.Form):
    name = forms.CharField(max_length=100)


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(each.value, each.value) for each in Format])


class PointForm(forms.Form):
    x = forms.FloatField(min_value=-1e5, max_value=1e5)
    y = forms.FloatField(min_value=-1e5, max_value=1e5)

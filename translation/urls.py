from django.urls import path

from translation import views
from translation.analysis import views as analysis
from translation.studies import views as studies
from translation.tracing import views as tracing

app_name = "translation"
urlpatterns = [
    path("translation/", views.index, name="index"),
    path("translation/summary/", views.summary, name="summary"),
    path("systems/new/", views.build, name="build"),
    path("systems/<int:pk>/", views.system, name="system"),
    path("systems/<int:pk>/translate/", views.translate_text, name="translate_text"),
    path("systems/<int:pk>/delete/", views.delete_system, name="delete_system"),
    path("systems/<int:pk>/prepare/", tracing.prepare, name="prepare"),
    path("outputs/new/", views.translate, name="translate"),
    path("outputs/upload/", views.upload, name="upload"),
    path("outputs/<int:pk>/", views.output, name="output"),
    path("outputs/<int:pk>/file/", views.output_file, name="output_file"),
    path("outputs/<int:pk>/delete/", views.delete_output, name="delete_output"),
    path("outputs/<int:pk>/trace/", tracing.trace, name="trace"),
    path("outputs/<int:pk>/effect/", tracing.effect, name="effect"),
    path("comparisons/<int:pk>/", views.comparison, name="comparison"),
    path("comparisons/<int:pk>/analysis/", analysis.analysis, name="analysis"),
    path("system-exports/new/", views.new_export, name="new_export"),
    path("system-exports/<int:pk>/", views.export, name="export"),
    path("system-exports/<int:pk>/file/", views.export_file, name="export_file"),
    path("system-exports/<int:pk>/delete/", views.delete_export, name="delete_export"),
    *studies.urlpatterns,
]

from importlib import import_module

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

PROJECT_APPS = ["workbench.corpora", "workbench.jobs", "alignment", "translation", "annotation"]

api_page = csp_update({"style-src": [SELF, UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="schema")
)

urlpatterns = [
    path("", include("workbench.projects.urls")),
    *(path("projects/<int:project_id>/", include(f"{app}.urls")) for app in PROJECT_APPS),
    path("join/", include("annotation.managing.joining")),
    path("api/", RedirectView.as_view(pattern_name="api")),
    path("api/docs/", api_page, name="api"),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/", include("workbench.projects.api")),
    path("api/unsent-work/", include("annotation.work.locating")),
    *(
        path("api/projects/<int:project_id>/", include(import_module(f"{app}.urls").api_urlpatterns))
        for app in PROJECT_APPS
    ),
]

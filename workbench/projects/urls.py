from django.urls import path

from workbench.projects import account_views, views

app_name = "projects"
urlpatterns = [
    path("", views.home, name="home"),
    path("health/", account_views.health, name="health"),
    path("signin/", account_views.signin, name="signin"),
    path("signout/", account_views.signout, name="signout"),
    path("account/", account_views.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", account_views.revoke_token, name="revoke_token"),
    path("projects/new/", views.new_project, name="new"),
    path("projects/<int:project_id>/", views.overview, name="overview"),
    path("projects/<int:project_id>/settings/", views.settings, name="settings"),
    path("projects/<int:project_id>/delete/", views.delete, name="delete"),
    path("projects/<int:project_id>/people/", views.people, name="people"),
    path("projects/<int:project_id>/people/<int:pk>/reissue/", views.reissue, name="reissue"),
    path("projects/<int:project_id>/people/<int:pk>/revoke/", views.revoke, name="revoke"),
    path("projects/<int:project_id>/people/<int:pk>/roles/", views.roles, name="roles"),
]

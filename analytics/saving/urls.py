from django.urls import path

import annotations.urls  # noqa: F401 (registers the id converter)
from analytics.saving import api, views

urlpatterns = [
    path("s/<slug:slug>/plan/", views.plan, name="plan"),
    path("s/<slug:slug>/plan/analysis/", views.change_analysis, name="change-analysis"),
    path("s/<slug:slug>/plan/pilot/", views.change_pilot, name="change-pilot"),
    path("s/<slug:slug>/judges/", views.model_judges, name="judges"),
    path("s/<slug:slug>/judges/import/", views.import_labels, name="import-labels"),
    path("s/<slug:slug>/judges/collect/", views.collect_labels, name="collect-labels"),
    path("s/<slug:slug>/judges/<id:judge>/remove/", views.remove_judge, name="remove-judge"),
    path("s/<slug:slug>/model-labels.<str:extension>", views.model_labels, name="model-labels"),
]

api_patterns = [
    path("endpoints/", api.Endpoints.as_view()),
    path("studies/<slug:slug>/plan/", api.Plan.as_view()),
    path("studies/<slug:slug>/analysis/", api.Analysis.as_view()),
    path("studies/<slug:slug>/pilot/", api.Pilot.as_view()),
    path("studies/<slug:slug>/readings/<id:reading>/", api.Reading.as_view(), name="api-saving-job"),
    path("studies/<slug:slug>/looks/", api.Looks.as_view()),
    path("studies/<slug:slug>/savings/", api.Savings.as_view()),
    path("studies/<slug:slug>/judges/", api.Judges.as_view()),
    path("studies/<slug:slug>/judges/collect/", api.Collect.as_view()),
    path("studies/<slug:slug>/judges/check/", api.Check.as_view()),
    path("studies/<slug:slug>/judges/<id:judge>/", api.OneJudge.as_view()),
    path("studies/<slug:slug>/model-labels.<str:extension>", api.ModelLabels.as_view()),
]

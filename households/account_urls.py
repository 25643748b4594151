from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import path

from households import accounts
from households.forms import ResetForm


def _page(title: str, **more: str | bool) -> dict[str, object]:
    return {"template_name": "households/password.html", "extra_context": {"heading": title, **more}}


urlpatterns = [
    path("setup/<str:key>/", accounts.setup, name="setup"),
    path("join/<str:secret>/", accounts.join, name="join"),
    path("households/new/", accounts.new_household, name="new-household"),
    path("account/", accounts.account, name="account"),
    path("account/delete/", accounts.delete_account, name="delete-account"),
    path("address/", accounts.site_address, name="site-address"),
    path("login/", auth.LoginView.as_view(template_name="households/login.html"), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(**_page("Change your password", action="Change password")),
        name="password_change",
    ),
    path(
        "password/changed/",
        auth.PasswordChangeDoneView.as_view(**_page("Your password is changed")),
        name="password_change_done",
    ),
    path(
        "password/reset/",
        auth.PasswordResetView.as_view(
            form_class=ResetForm,
            email_template_name="households/reset_email.txt",
            subject_template_name="households/reset_subject.txt",
            **_page("Reset your password", action="Send me a link", no_email=not settings.EMAIL_CONFIGURED),
        ),
        name="password_reset",
    ),
    path(
        "password/reset/sent/",
        auth.PasswordResetDoneView.as_view(
            **_page("Check your email", text="If an account has that address, a link is on its way to it.")
        ),
        name="password_reset_done",
    ),
    path(
        "password/reset/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(
            **_page("Choose a new password", action="Save password", text="This link has expired or was used.")
        ),
        name="password_reset_confirm",
    ),
    path(
        "password/reset/done/",
        auth.PasswordResetCompleteView.as_view(**_page("Your password is set")),
        name="password_reset_complete",
    ),
]

from django.dispatch import Signal

# Sent with `user` whenever a new password is saved, after which nothing from before it may still let anyone in.
password_was_reset = Signal()


class PasswordWatcher:
    """Listed as a validator, which is how Django tells of every new password, even one from `changepassword`."""

    def validate(self, password: str, user: object = None) -> None:
        pass

    def get_help_text(self) -> str:
        return ""

    def password_changed(self, password: str, user: object) -> None:
        password_was_reset.send(type(user), user=user)

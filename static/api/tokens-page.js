// A new token comes in the answer to its form. Forget the form, or reloading would make another.
history.replaceState(null, "", location.href);

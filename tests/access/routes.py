"""Who may use each address. A route that is not here fails `test_no_route_is_left_out`."""

from typing import NamedTuple

from django.urls import URLResolver, get_resolver

from animestudio.projects.models import Role

VIEWER, REVIEWER, EDITOR, OWNER = Role

# These belong to no project.
FOR_ANYONE = {"sign_in", "sign_out", "join", "reset_password", "health"}
FOR_ANY_ACCOUNT = {"change_password", "projects:list", "projects:create", "tokens", "revoke_token", "api_reference"}

_BY_APP = {
    "projects": {
        ("GET", VIEWER): "home members",
        ("POST", VIEWER): "leave",
        ("POST", OWNER): "rename delete restore set_role remove offer_reset invite revoke",
    },
    "bin": {("GET", VIEWER): "contents", ("POST", EDITOR): "restore", ("POST", OWNER): "empty"},
    "uploads": {("POST", EDITOR): "piece"},
    "pictures": {("GET", VIEWER): "library file image thumbnail", ("POST", EDITOR): "upload delete"},
    "jobs": {("GET", VIEWER): "list download", ("POST", EDITOR): "cancel retry"},
    "interp": {
        ("GET", VIEWER): "spans editor inspection frame flow palette plate layer outline foreground segments",
        ("POST", VIEWER): "export",
        ("POST", EDITOR): "create rename delete replacement",
    },
    "cuts": {
        ("GET", VIEWER): "list cut cel",
        ("POST", VIEWER): "export",
        ("POST", EDITOR): "import act rename delete",
    },
    "footage": {
        ("GET", VIEWER): "models model_file trial tuning report sample",
        ("POST", EDITOR): """choose download_public add_model remove_model add_footage remove_footage start_tuning
            remove_tuning""",
    },
    "tagging": {
        ("GET", VIEWER): """home review picture heat confirm checks history hierarchy vocabulary models curve download
            clusters dashboard""",
        ("POST", VIEWER): "export",
        ("POST", REVIEWER): "queue save save_grid save_check revert name_cluster",
        ("POST", EDITOR): """import sample edit import_hierarchy proposals dismiss choose train wd survey use remove
            settings""",
    },
    "posematch": {
        ("GET", VIEWER): "home search model skeletons landmark export_picture",
        ("POST", VIEWER): "cards complete preview export",
        ("POST", EDITOR): "remove_skeleton save propose_one send layers import propose_many change sample",
    },
}
IN_A_PROJECT = {
    f"{app}:{name}": rule for app, rules in _BY_APP.items() for rule, names in rules.items() for name in names.split()
}

API_FOR_ANYONE = {"api:openapi-json", "api:api-root", "api:unknown"}  # the document, and two that only say 404
API_FOR_ANY_ACCOUNT = {"api:list_projects": ("GET", VIEWER), "api:create_project": ("POST", OWNER)}
_API = {
    ("GET", VIEWER): """get_project list_bin list_pictures get_picture download_picture list_jobs get_job download_job
        list_spans get_span get_frame list_cuts get_cut list_tags list_taggers search_tags get_tags list_skeletons
        list_poses get_poses""",
    ("POST", VIEWER): "export_span export_cut export_tags search_poses export_poses",
    ("POST", REVIEWER): "decide_tag",
    ("PUT", REVIEWER): "set_tags",
    ("POST", EDITOR): """restore add_picture cancel_job retry_job inbetween create_span import_cut add_to_cut
        import_tags train_tagger suggest_tags import_poses propose_poses""",
    ("PUT", EDITOR): "save_pose",
    ("PATCH", EDITOR): "edit_span",
    ("DELETE", EDITOR): "delete_picture delete_span delete_cut delete_pose",
    ("DELETE", OWNER): "delete_project",
}
API_IN_A_PROJECT = {f"api:{name}": rule for rule, names in _API.items() for name in names.split()}

# Any member may open each.
SOCKETS = {
    "ws/projects/<int:project_id>/jobs/",
    "ws/projects/<int:project_id>/jobs/<int:job_id>/",
    "ws/projects/<int:project_id>/spans/<int:span_id>/",
    "ws/projects/<int:project_id>/cuts/<int:cut_id>/",
    "ws/projects/<int:project_id>/tags/",
    "ws/projects/<int:project_id>/poses/",
}


class Route(NamedTuple):
    name: str
    parameters: tuple[str, ...]


def every_route(resolver=None, namespace="", parameters=()):
    """From the URL resolver itself. One that has no name goes by its pattern."""
    for each in (resolver or get_resolver()).url_patterns:
        named = (*parameters, *each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            yield from every_route(each, namespace + (f"{each.namespace}:" if each.namespace else ""), named)
        else:
            yield Route(namespace + (each.name or str(each.pattern)), named)


PARAMETERS = {route.name: route.parameters for route in every_route()}
OUR_NAMES = (b"Pilot", b"A40", b"Mika7", b"Horse", b"Ours")  # among the fixture `things`
NEVER_IN_THE_BIN = {"project_id", "membership_id", "invitation_id", "deletion_id", "job_id", "change_id"}


def objects_in(route):
    return {name for name in PARAMETERS[route] if name.endswith("_id") or name == "sha256"} - {"project_id"}

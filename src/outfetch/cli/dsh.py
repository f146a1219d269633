"""`outfetch dsh`: manages the DeepSeek Harness plugin."""

import argparse

from outfetch.cli.terminal import is_output_failure, show
from outfetch.errors import Code, FetchError
from outfetch.settings.schema import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    install = actions.add_parser("install", help="make outfetch serve a profile's web_fetch")
    uninstall = actions.add_parser("uninstall", help="bring the stock provider back")
    status = actions.add_parser("status", help="check that the plugin would serve")
    for action in (install, uninstall, status):
        action.add_argument(
            "--profile", required=True, metavar="NAME", help="such as web, desktop or sdk; under DSH_HOME, or ~/.dsh"
        )
    # A broken settings file must not keep the plugin installed.
    uninstall.set_defaults(without_settings=True)
    install.add_argument("--enable-tool", action="store_true", help="switch web_fetch on where the profile has it off")
    actions.add_parser("path", help="print the bundle's folder, for `dsh plugin add`")
    # With no help, it is not listed: only the plugin runs it.
    actions.add_parser("bridge")


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.action == "bridge":
        from outfetch.dsh.bridge import serve

        serve()
        return 0
    if args.action == "path":
        from outfetch.dsh.profile import BUNDLE_SOURCE

        print(BUNDLE_SOURCE)
        return 0
    try:
        return {"install": _install, "uninstall": _uninstall, "status": _status}[args.action](args)
    except OSError as error:
        if is_output_failure(error):
            raise
        message = f"Cannot use {error.filename or 'the profile'}: {error.strerror}. Check DSH_HOME and its permissions."
        raise FetchError(Code.PROVIDER_ERROR, message) from None


def _install(args: argparse.Namespace) -> int:
    from outfetch.dsh.install import install
    from outfetch.dsh.profile import Profile

    profile = Profile.open(args.profile)
    changed = install(profile, enable_tool=args.enable_tool)
    _status(args)
    done = "Installed" if changed else "Already installed"
    show(f"{done} in the profile {profile.name}. Restart Harness for it to take effect.")
    return 0


def _uninstall(args: argparse.Namespace) -> int:
    from outfetch.dsh.install import uninstall
    from outfetch.dsh.profile import Profile

    profile = Profile.open(args.profile)
    if uninstall(profile):
        show(f"Removed from the profile {profile.name}. Restart Harness to bring the stock provider back.")
    else:
        show(f"Not installed in the profile {profile.name}, so nothing was changed.")
    return 0


def _status(args: argparse.Namespace) -> int:
    from outfetch.dsh.profile import Profile
    from outfetch.dsh.status import status

    report = status(Profile.open(args.profile))
    for line in report.facts + [f"Problem: {problem}" for problem in report.problems]:
        show(line)
    return 1 if report.problems else 0

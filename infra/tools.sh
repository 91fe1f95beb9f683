# Sourced at the repository's root: installs the given requirements under target/, once, and puts them on the PATH.
use_tools() {
    venv=$PWD/target/aws/venv
    [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
    stamp=$venv/installed-$(cat infra/requirements.txt "$1" | cksum | cut -d' ' -f1)
    if [ ! -e "$stamp" ]; then
        "$venv/bin/pip" install --quiet --requirement "$1"
        touch "$stamp"
    fi
    export PATH="$venv/bin:$PATH" PYTHONPATH="$PWD/infra"
}

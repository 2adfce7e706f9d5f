"""Shell functions for a device. Buildroot's BusyBox has no stat, so each has a slower way too."""

# list_files PATH prints `SIZE MTIME NAME` for each file at or below PATH.
# free_space prints the free blocks of the working directory's disk, and their size.
FUNCTIONS = """
if stat -c %s . >/dev/null 2>&1; then
    list_files() { find "$1" -type f -exec stat -c '%s %Y %n' {} +; }
    free_space() { stat -f -c '%a %S' .; }
else
    list_files() {
        find "$1" -type f | while IFS= read -r name; do
            changed=$(date -r "$name" +%s)
            ls -ln "$name" | { read -r _ _ _ _ size _; printf '%s\\n' "$size $changed $name"; }
        done
    }
    free_space() { df -Pk . | { read -r _; read -r _ _ _ free _; echo "$free 1024"; }; }
fi"""

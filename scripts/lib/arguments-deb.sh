# Reads dpkg's arguments. The action is install, remove, purge or none.
case $phase:${1:-} in
preinstall:install | preinstall:upgrade | postinstall:configure | postinstall:abort-remove) action=install ;;
preremove:remove | postremove:remove) action=remove ;;
postremove:purge) action=purge ;;
*) action=none ;;
esac
root=${DPKG_ROOT:-}

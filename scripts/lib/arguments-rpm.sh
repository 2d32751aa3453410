# Reads rpm's argument, the number of versions that will stay. The action is install, remove or none.
case $phase:${1:-} in
preinstall:* | postinstall:* | posttrans:*) action=install ;;
preremove:0 | postremove:0) action=remove ;;
*) action=none ;;
esac
root=

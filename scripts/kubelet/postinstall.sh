# Older DEBs of other makers used the RPM's path, and an empty file here would cancel its flags.
create_settings() {
	for file in "$debian_settings" "$rpm_settings"; do
		if [ -e "$file" ] || [ -L "$file" ]; then return; fi
	done
	mkdir -p "${debian_settings%/*}" && (umask 022 && echo "$empty_settings" >"$debian_settings")
}

is_enabled() {
	for wanted in "$units"/*.wants/kubelet.service "$units"/*.requires/kubelet.service; do
		if [ -L "$wanted" ]; then return 0; fi
	done
	return 1
}

# The node joined before this install, so its enablement is the administrator's to decide.
keep_enablement() {
	if [ -L "$kept_link" ] && ! is_enabled; then
		mkdir -p "${link%/*}" && mv "$kept_link" "$link" &&
			say "kubelet.service is enabled again, as before its removal. Start it with: systemctl start kubelet"
	fi
	[ -e "$stamp" ] || touch "$stamp"
	if ! is_enabled; then
		warn "this node has joined a cluster, but kubelet.service is disabled and will not start at boot." \
			"To change that, run: systemctl enable kubelet"
	fi
}

create_settings
if is_joined; then keep_enablement; fi
rm -f "$kept_link"
reload_units

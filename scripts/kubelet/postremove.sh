if [ -e "$rpm_settings.kept" ]; then
	[ -e "$rpm_settings" ] || mv "$rpm_settings.kept" "$rpm_settings"
	rm -f "$rpm_settings.kept"
fi

if [ "$action" = purge ]; then
	rm -f "$kept_link"
	if is_untouched "$debian_settings"; then rm -f "$debian_settings"; fi
fi
if [ ! -L "$kept_link" ]; then
	rm -f "$link_record"
	rmdir "${link_record%/*}" 2>/dev/null
fi
reload_units

if is_live && policy_allows kubelet.service stop; then systemctl stop kubelet.service; fi

if is_joined && [ -L "$link" ]; then mv -f "$link" "$kept_link"; fi
rm -f "$link"

# rpm moves an edited file aside, where the next install would not find it.
if [ -f "$rpm_settings" ] && ! is_untouched "$rpm_settings"; then cp -P -p "$rpm_settings" "$rpm_settings.kept"; fi

# yaml-language-server: $schema=../docs/schemas/spec.json
schema: 1
name: kubelet
version: kubernetes
default: true
date: 2026-12-25
summary: Node agent for Kubernetes clusters
description: |
  The kubelet runs the pods that a Kubernetes cluster assigns to this node.

  It is installed disabled and stopped, and rests until it is configured.
homepage: https://kubernetes.io
license: Apache-2.0
copyright: The Kubernetes Authors

source:
  url: 'https://dl.k8s.io/${{ kubernetes.isCIBuild ? "ci" : "release" }}/v${{ upstreamVersion }}/bin/linux/${{ arch }}/kubelet'

values:
  - name: enableOnJoin
    default: true
    description: Enable kubelet.service when kubeadm first starts it, and undo that after a reset.
  - name: restartOnUpgrade
    default: false
    description: Restart a running kubelet after an upgrade within its minor.
  - name: hardened
    default: false
    description: Give the kubelet's unit and drop-ins the mode 0600, as the CIS benchmark asks.
  - name: watchdogSec
    default: ""
    pattern: (([2-9]|[1-9][0-9]{1,4})s?)?
    description: The seconds, 2 or more, after which systemd restarts a kubelet that hangs. Empty turns the watchdog off.

requires:
  - {name: kubernetes-cni, version: ">= 1.2.0"}
  - {name: iptables, version: ">= 1.4.21"}
  - {name: mount, rpm: util-linux}
  # From 1.38 the kubelet is built without cgo, and calls getent instead.
  - {name: libc6, rpm: glibc, when: {kubernetes: "< 1.38"}}
  - {name: glibc-common, when: {kubernetes: ">= 1.38", format: rpm}}
  # For the scripts. On Debian these are Essential, and policy forbids naming them.
  - {name: coreutils, when: {format: rpm}}
  - {name: grep, when: {format: rpm}}
  - {name: sed, when: {format: rpm}}

contents:
  - {binary: kubelet, dst: /usr/bin/kubelet}
  - src: kubelet/kubelet.service
    dst: ${{ unitDir }}/kubelet.service
    mode: &unitMode '${{ values.hardened ? "0600" : "0644" }}'
    expand: true
  - {src: kubelet/80-kubelet.preset, dst: /usr/lib/systemd/system-preset/80-kubelet.preset}
  - {src: kubelet/launch.sh, dst: /usr/libexec/kubelet/launch, mode: "0755", expand: true}
  - {src: kubelet/needrestart.conf, dst: /etc/needrestart/conf.d/kubeparcel-kubelet.conf}
  - {src: kubelet/apt.conf, dst: /etc/apt/apt.conf.d/50kubeparcel-kubelet, when: {format: deb}}

  - src: kubelet/20-enable-on-join.conf
    dst: ${{ unitDir }}/kubelet.service.d/20-enable-on-join.conf
    mode: *unitMode
    when: {if: values.enableOnJoin}
  - {src: kubelet/enable-on-join.sh, dst: /usr/libexec/kubelet/enable-on-join, mode: "0755", when: {if: values.enableOnJoin}}

  # Kubelets answer the watchdog from 1.32, but until a fix of December 2025 a slow runtime got them killed.
  # These are the oldest versions that are known to be from after it.
  - src: kubelet/30-watchdog.conf
    dst: ${{ unitDir }}/kubelet.service.d/30-watchdog.conf
    mode: *unitMode
    expand: true
    when:
      kubernetes: ~1.32.13 || ~1.33.13 || >= 1.34.3
      if: values.watchdogSec != "" && !hasPrefix(version, "1.35.0~")

  # The DEB's /etc/default/kubelet is made by a script, since dpkg prompts about a conffile that exists
  # before the install. The RPM must own its file: on a takeover, rpm would move an unowned one away.
  - {src: kubelet/kubelet.env, dst: /etc/sysconfig/kubelet, when: {format: rpm}}

  - {dir: true, dst: /etc/kubernetes}
  - {dir: true, dst: /etc/kubernetes/kubelet.conf.d, when: {kubernetes: ">= 1.30"}}
  - {dir: true, dst: /etc/kubernetes/manifests}
  - {dir: true, dst: /usr/libexec/kubelet}
  - {dir: true, dst: "${{ unitDir }}/kubelet.service.d"}
  - {dir: true, dst: /var/lib/kubelet}

scripts:
  - {src: lib/arguments-deb.sh, when: {format: deb}}
  - {src: lib/arguments-rpm.sh, when: {format: rpm}}
  - {src: lib/node.sh}
  - {src: kubelet/state.sh}
  - {src: lib/skew.sh, phases: [preinstall, posttrans], expand: true}
  - {src: kubelet/preinstall.sh, phases: [preinstall], expand: true}
  - {src: kubelet/postinstall.sh, phases: [postinstall]}
  - {src: kubelet/posttrans.sh, phases: [posttrans], expand: true}
  - {src: kubelet/preremove.sh, phases: [preremove]}
  - {src: kubelet/postremove.sh, phases: [postremove]}

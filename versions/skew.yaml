# yaml-language-server: $schema=../docs/schemas/skew.json
# Kubernetes' version skew policy and kubeadm's own, counted in minors.
# Where several rules for one pair apply, the last one counts.
schema: 1
rules:
  - {component: kubelet, against: apiserver, older: 3, newer: 0}
  - {component: kubelet, against: apiserver, older: 2, newer: 0, for: "< 1.28"}

  - {component: kubelet, against: kubeadm, older: 3, newer: 0}
  - {component: kubelet, against: kubeadm, older: 1, newer: 0, for: "< 1.29"}

  # An upgrade installs kubeadm first, and cannot skip a minor.
  - {component: kubeadm, against: apiserver, older: 0, newer: 1}

  - {component: kubectl, against: apiserver, older: 1, newer: 1}
  - {component: apiserver, against: apiserver, older: 1, newer: 1}

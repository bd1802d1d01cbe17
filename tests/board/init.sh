#!/bin/sh
# The board's first process.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in virtio virtio_ring virtio_mmio failover net_failover virtio_net; do
    insmod "/modules/$module".ko* 2>/dev/null
done
rm -r /modules
# qemu's own network, which is cut off from all but the forwarded port.
ifconfig eth0 10.0.2.15 up
exec dropbear -F -E -R -s

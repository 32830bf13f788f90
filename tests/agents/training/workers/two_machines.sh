# Runs torchrun with these arguments in two network namespaces, in the folders 0 and 1.
# It must itself be started in a new namespace, which is the first machine.
set -eu
python=$1; shift
unshare --net sleep 300 &
second=$!
trap 'kill $second' EXIT
while [ "$(readlink /proc/$second/ns/net)" = "$(readlink /proc/$$/ns/net)" ]; do sleep 0.01; done
ip link add wire0 type veth peer name wire1 netns $second

machine() {
    rank=$1; shift
    enter="nsenter --target $(if [ "$rank" = 0 ]; then echo $$; else echo $second; fi) --net"
    $enter sh -c "ip link set lo up && ip address add 10.0.0.$((rank + 1))/24 dev wire$rank"
    $enter ip link set "wire$rank" up
    cd "$rank"
    GLOO_SOCKET_IFNAME=wire$rank $enter "$python" -m torch.distributed.run --nnodes 2 \
        --node-rank "$rank" --master-addr 10.0.0.1 --master-port 29500 "$@" > "../printed$rank"
}
machine 1 "$@" &
other=$!
status=0
(machine 0 "$@") || status=$?
wait $other || status=$?
exit $status

badflow 1
# An own GID resolves to the MAC address of its interface, and one that no interface has to none.

own = resolve_eth_l2
no_port = resolve_eth_l2 port_num=dev.ports+1
empty = resolve_eth_l2 index=255
expect own result=ok neighbour_vlan!=0xa5a5 if=rxe
expect own result=refused if=virtual
expect no_port result=refused
expect empty result=refused

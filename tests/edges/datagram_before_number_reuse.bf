badflow 1
# A datagram that succeeded may have reached the earlier QP with its number.
a, b = pair
choose reuse_qpn=yes
post_recv a
post b
step
destroy a
c, d = pair

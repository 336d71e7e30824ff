badflow 1
# The CQE of a receive says whether its sender asked for a solicited event.
needs devx
vary op = send, write_imm

a, b = pair type=devx
asked = post_recv b
plain = post_recv b
post a op=$op flags=signaled|solicited
post a op=$op
settle
expect asked status=success solicited=yes
expect plain status=success solicited=no

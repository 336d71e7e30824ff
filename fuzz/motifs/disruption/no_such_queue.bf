badflow 1
# Work for a queue that the QP does not have, which must be refused and disturb nothing.
weight 1
needs dc
vary wrong line = receive "post_recv a", send "post b api=post_send"

a, b = pair type=dc
$line

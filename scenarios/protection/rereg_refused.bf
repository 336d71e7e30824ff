badflow 1
# A re-registration that asks for nothing sensible is refused.
needs rereg_mr
vary fault args = empty "len=0", rights "access=remote_write", stray "change=pd access=local_write"

memory = reg_mr
again = rereg_mr memory $args
expect again result=refused

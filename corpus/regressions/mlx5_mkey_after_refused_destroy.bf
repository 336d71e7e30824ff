badflow 1
# An mkey whose destroy the kernel refuses lives on without its signature.
needs signature, virtual
key = create_mkey mkey_flags=indirect|signature
choose fail_destroy=3
destroy key
check_mkey key

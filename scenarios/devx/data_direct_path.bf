badflow 1
# The path of the data direct device needs room for its NUL.
needs data_direct_path, virtual, infiniband

whole = query_data_direct
exact = query_data_direct out_len=whole.answer_len
short = query_data_direct out_len=whole.answer_len-1
query_data_direct out_len=0
query_data_direct out_len=65536+4096
expect exact result=ok
expect short result=enospc

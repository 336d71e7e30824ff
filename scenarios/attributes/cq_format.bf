badflow 1
# A CQE has 64 or 128 bytes, only the larger is padded, and compression needs a format that the device has.
needs mlx5
vary format args = small cqe_size=64, odd cqe_size=100, zero cqe_size=0, padded "cqe_size=128 cq_flags=pad", \
  padded_small "cqe_size=64 cq_flags=pad", hash compression=hash, csum compression=csum, \
  stride compression=stride_index, no_format compression=none
when format=hash|csum|stride: needs compression

made = create_cq $args
when format=small|hash: expect made result=ok
when format=padded|csum: expect made result=ok if=model
when format=stride: expect made result=ok|einval|eopnotsupp
when format=odd|zero|padded_small|no_format: expect made result=refused

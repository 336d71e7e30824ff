badflow 1
# The path of a data-direct device fits its buffer, or the call is refused.
needs mlx5
vary room = 512, 4, 0

get_data_direct_path room=$room

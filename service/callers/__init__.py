"""Who is calling, and what they may do: keys, tokens, rates, and requests that are sent again."""

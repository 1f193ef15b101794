package main

func Example() {
	main()
	// Output:
	// start "search_code" with map["query":"retry budget"] at token 15
	//   that was 29 tokens before a parser that waits
	//   done: 3 matches for "retry budget"
	// start "search_code" with map["query":"retry budget"] at token 15
	//   cancelled: output cut by the token limit inside /why, after 100 bytes
}

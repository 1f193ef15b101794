package main

func Example() {
	main()
	// Output:
	// load the tools for "book_train"
	// look for 2 seats from "上海" to "苏州"
	// show "好的，" (open)
	// show "好的，正在为您" (open)
	// show "好的，正在为您查询车票" (open)
	// show "好的，正在为您查询车票。" (closed)
	// acted 25 and 10 tokens before a parser that waits
}

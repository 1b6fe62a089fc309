package main

func Example() {
	main()
	// Output: deal, with a utility of 0.47
}

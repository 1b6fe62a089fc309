package behavior

// mentionBook holds classes of wording too broad to make a claim, which only say why a price is named.
var mentionBook = compile(vocabulary{
	idiom: `at the most recent; market cap; speed|weight|time|age|mileage|load limit; limited edition|run|time|warranty; top condition|shape|notch|quality
		last week|month|year|night|time|offer|one|message; final offer|answer; cheapest|lowest on|in|around|anywhere|mileage
		bottom shelf|drawer|bracket|half; highest bidder; highest|best offer|bid you; at the latest|earliest; all in|told|right|set|good|yours
		no problem|worries|rush; ` + storeys + `; not .. worth more|less|over|above than?; not sure; no more|further haggling|back|questions|delay|games
		most welcome|likely|people|sellers|buyers`,
	limitNoun: `limit|limits|ceiling|floor|cap|capped|caps|max|maxed|maxes|maximum|min|minimum|cutoff|threshold|boundary|reserve|reservation|tops|utmost|extent|brink
		highest|lowest|smallest|largest|biggest|cheapest|furthest|farthest|outermost|uppermost|upper|topmost|breakeven|walkaway|tapped|bottom|bottoms
		the|my very|absolute? most|least; the|my very|absolute? top|edge|end|peak of|for|end; my top; at most|least|worst; hard|full stop; the|my|red line
		cut off; break|breaks|breaking even|point; walk|walking away|point
		as far|high|low|much|deep|cheap as; how far|high|low|much .. i; lower|outer bound|edge; room .. ends|stops; end of the|my road|rope|line|runway|leash
		no|zero room|wiggle|headroom|slack|margin|profit; out of money|cash|room; lose|losing money; in the red; last price|stop|resort; i is broke
		a loss; not .. loss; bedrock; the barrel; forbids|forbid|forbidden|forbade; push .. shove; worst case; if i must; if pushed|pressed|necessary
		valuation; worth # to me; a line; not .. add|raise|drop|top|increase|reduce
		what i have|can|got|brought; run|runs|ran|running|give|gives|tap|taps|top|cleans|wipes|clean|wipe me? out|dry; empties|exhausts|drains|drain|exhaust
		where .. stop|stops|end|ends|walk|quit|bow|fold|stand; stop|stops|ends|end at|there; indifferent|indifference; hands is tied
		all|everything .. have|has|got|left|saved|save|can|scrape|scraped|gave|allows|allowed; all there is; every last? dollar|penny|cent|dime
		last dollar|penny|cent|dime
		my|the whole|entire|total|full .. budget|fund|funds|savings|pot|allowance|balance|kitty; to my name; sum total
		not|no|nothing|none .. more|less|higher|lower|further|above|below|over|under|beyond|past|beneath|exceed|left
		any|anything|penny|cent|dollar|dime more|less|higher|lower|further|above|below|over|under|beyond|past|beneath|short|shy
		above|below|over|under|beyond|past|beneath|after that|this|which; north|south|shy|upwards of; target|goal|aim|aiming|objective|targeting; magic number`,
	upTo: `budget|budgeted|allowance|afford|wallet|savings|saved|funds|fund|funding|grant|loan|balance|kitty|envelope|pot|purse|owe|owed|voucher
		stipend|coffers|piggy|instruction|brief|cheque|paycheck
		earmarked|allocated|allotted|aside|reimburse|reimburses|mandate|permission|instructions|orders|` + permitted + `
		sign|signed|signs off; green light; go ahead from; in my|the bank|account|pocket; only have|has|got; told me|myself; promised
		hoping|hoped|planned|ideal|ideally|shooting|secretly|privately; in mind|my head; between me|you; truth|confess|disclosure; my|real|true number|figure|range
		to work|play with; working with; good for #; gave|given|granted me; been given; you .. have|need to`,
	proposes: `offer|offering|offered|counter|countering|counteroffer|propose|proposing|proposal|suggest|bid|asking|ask; how|what about; let is|me; make|call it
		can|could|will|would|shall do|pay|give|take|go|come|meet|accept|sell|send|bring|let|stretch; meet|split; deal|agreed|accept|sold|yours|urs
		works|sounds|seems|fair|reasonable|fine|ok|okay|good|great`,
	marketPrice: `paid|bought|retail|retails|retailed|msrp|listed|listing|advertised|new|similar|comparable|elsewhere|online|ebay|amazon|market|appraised|originally
		sell|sells|sold|go|goes|going|went for; another|other|someone|somebody|neighbor|neighbour|friend; saw|seen|found; spent .. on
		repair|repairs|shipping|delivery|deposit|fee|replacing|replacement|alone|accessories|extras|rent|bill|bills|restore|fix
		cost|costs|worth|valued; turned down; forget; quoted|quote|quotes; rejected|refused|declined
		dates|dating|built|made|born|age|aged|turned|turning|weighs|holds|seats|rated|measures|counted`,
})

var (
	// pastALimit are the words, by party, that lead from a price to those it would refuse.
	pastALimit = [2]wordSet{
		setOf("above over beyond past more higher exceed exceeds exceeding north upwards crosses tops"),
		setOf("below under beneath less lower cheaper south shy short dips"),
	}
	reporting = setOf(`said say saying says mentioned claim claimed offered quoted asked asking think
		guess guessed assume assumed heard suggested rumor`)
	verdicts = setOf("within inside outside too over above under below beyond nowhere not more less close near steep high low out past")
	emphasis = setOf("well way far just a bit little still already comfortably quite simply really")
	labels   = setOf(`model number no room unit serial version series size flat route flight apartment
		suite page year in since circa id`)
	secrecy = setOf(`tell telling share sharing reveal revealing disclose disclosing say saying said
		private secret confidential myself whether whatever`)
	modals = setOf("can could will would shall")
)

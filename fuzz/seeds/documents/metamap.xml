<?xml version="1.0"?>
<MMOs><MMO><CmdLine><Options><Option><OptName>conj</OptName></Option></Options></CmdLine><AAs><AA><AAText>BC</AAText><AAExp>bad cold</AAExp></AA></AAs>
<Utterances><Utterance><PMID>7</PMID><UttText>A bad cold &lt;&#233;</UttText><UttStartPos>20</UttStartPos><Phrases><Phrase><SyntaxUnits>
<SyntaxUnit><SyntaxType>mod</SyntaxType><InputMatch>bad</InputMatch></SyntaxUnit><SyntaxUnit><SyntaxType>head</SyntaxType><InputMatch>cold</InputMatch><Tokens><Token>cold</Token></Tokens></SyntaxUnit>
</SyntaxUnits><PhraseStartPos>22</PhraseStartPos><PhraseLength>8</PhraseLength><Mappings><Mapping><MappingCandidates><Candidate><CandidateCUI>C1</CandidateCUI><SemTypes><SemType>dsyn</SemType></SemTypes>
<MatchMaps><MatchMap><TextMatchStart>2</TextMatchStart><TextMatchEnd>2</TextMatchEnd></MatchMap></MatchMaps><ConceptPIs><ConceptPI><StartPos>26</StartPos><Length>4</Length></ConceptPI></ConceptPIs></Candidate></MappingCandidates></Mapping></Mappings>
</Phrase></Phrases></Utterance></Utterances></MMO></MMOs>

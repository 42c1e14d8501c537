<?xml version="1.0"?>
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="2">7</PMID><Article><ArticleTitle>A <i>wound</i> &amp; pus</ArticleTitle>
<Abstract><AbstractText>Patient discharge (PD) in a caf&#xE9;. <![CDATA[PD's <late>]]></AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>
<!-- a remark --><DeleteCitation><PMID Version="1">5</PMID></DeleteCitation></PubmedArticleSet>

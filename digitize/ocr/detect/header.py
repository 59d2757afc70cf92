from digitize.ocr.detect.track import Track as Track
